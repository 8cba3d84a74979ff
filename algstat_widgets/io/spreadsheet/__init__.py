"""Delimited text and workbooks, read into typed cells."""
