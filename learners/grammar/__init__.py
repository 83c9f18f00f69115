"""Tableaux, and how OT and HG evaluate them."""
