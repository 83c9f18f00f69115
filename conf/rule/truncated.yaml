_target_: learners.rules.Truncated
truncation: clip # or unchanged
