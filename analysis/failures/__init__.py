"""Why a run failed. The evidence comes from training a copy of it further, and watching."""
