"""The local stack: real Kafka and Redis, and the roles under supervision."""
