"""Explorers for tables of counts."""
