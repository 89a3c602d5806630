"""Pictures of the swarm."""
