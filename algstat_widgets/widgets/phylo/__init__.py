"""Explorers for models on trees."""
