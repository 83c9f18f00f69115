"""Running things: configuration, jobs, actors, the store, tracking and the commands."""
