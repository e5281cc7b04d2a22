name: newsvane

x-environment: &environment
  NEWSVANE_KAFKA_SERVERS: kafka:9092
  NEWSVANE_REDIS_URL: redis://redis:6379/0

x-role: &role
  image: newsvane:0.1.0
  pull_policy: never
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  environment: *environment
  volumes: ["./home:/etc/newsvane:ro"]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9100/healthz')"]
    start_period: 60s

services:
  crawl:
    <<: *role
    command: [crawl]
    volumes: ["./home:/etc/newsvane:ro", "crawl:/var/lib/newsvane"]

  # It has no name, port or volume of its own, so `--scale worker=N` works.
  worker:
    <<: *role
    command: [worker]

  alerter:
    <<: *role
    command: [alerter]

  notifier:
    <<: *role
    command: [notifier]
    environment:
      <<: *environment
      NEWSVANE_ALERTS_URL: ${NEWSVANE_ALERTS_URL:-}
      NEWSVANE_ALERTS_WEBHOOK: ${NEWSVANE_ALERTS_WEBHOOK:-}
      NEWSVANE_ALERTS_WEBHOOK_SECRET: ${NEWSVANE_ALERTS_WEBHOOK_SECRET:-}

  serve:
    <<: *role
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve]
    environment:
      <<: *environment
      NEWSVANE_WEB_TOKEN: ${NEWSVANE_WEB_TOKEN:?put a long random text in deploy/.env}
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  kafka:
    image: apache/kafka:4.3.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "0"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093,HOST://:9094
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092,HOST://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 0@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_RETENTION_MINUTES: "51840"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    # For your own producers and consumers on this machine.
    ports: ["127.0.0.1:9094:9094"]
    volumes: ["kafka:/var/lib/kafka/data"]

  redis:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]

volumes:
  crawl:
  kafka:
  redis:
