"""Exact theory: bounds, laws, diagnoses, typologies and capacity."""
