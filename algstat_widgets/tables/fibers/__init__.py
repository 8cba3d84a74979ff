"""Fibers of tables: enumeration, sampling and exact tests."""
