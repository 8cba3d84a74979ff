"""Interventions: equivalence classes, structure learning and experimental design."""
