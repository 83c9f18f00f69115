"""What results mean: exact theory, growth fits and the report. It starts nothing."""
