# A cluster to try on one machine, with the sandbox in place of Snowflake:
#
#   docker compose -f deploy/compose.yaml up --build
#   trouve run --planner 127.0.0.1:7070 --executor 127.0.0.1:7071,127.0.0.1:7072,127.0.0.1:7073
#
# Nothing in it has TLS or authentication, so its ports are published on loopback only.
name: trouve

x-executor: &executor
  build: {context: .., dockerfile: deploy/Dockerfile, target: executor}
  environment:
    TROUVE_INSECURE: "true"
    TROUVE_ENVIRONMENTS: /etc/trouve/environments.yml
    TROUVE_STORE: postgres://trouve:trouve@postgres/trouve?sslmode=disable
    TROUVE_TEMPORAL: temporal:7233
  volumes: [./environments.yml:/etc/trouve/environments.yml:ro]
  depends_on:
    postgres: {condition: service_healthy}
    temporal: {condition: service_healthy}
    sandbox: {condition: service_started}
  restart: on-failure
  stop_grace_period: 60s # longer than --drain

services:
  planner:
    build: {context: .., dockerfile: deploy/Dockerfile, target: planner}
    environment:
      TROUVE_INSECURE: "true"
    ports: ["127.0.0.1:7070:7070"]

  executor-1:
    <<: *executor
    ports: ["127.0.0.1:7071:7071"]
  executor-2:
    <<: *executor
    ports: ["127.0.0.1:7072:7071"]
  executor-3:
    <<: *executor
    ports: ["127.0.0.1:7073:7071"]

  sandbox:
    build: {context: .., dockerfile: deploy/Dockerfile, target: cli}
    command: [sandbox, serve, "--listen=:7080", --insecure, --dir=/data/sandbox]
    volumes: [sandbox:/data]
    ports: ["127.0.0.1:7080:7080"]

  postgres:
    image: postgres:17-alpine
    environment: {POSTGRES_USER: trouve, POSTGRES_PASSWORD: trouve}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=trouve]
      interval: 2s
      retries: 30

  temporal:
    image: temporalio/temporal:1.7.0
    command:
      - server
      - start-dev
      - --ip=0.0.0.0
      - --db-filename=/data/temporal.db
      - --dynamic-config-value=history.transferProcessorMaxPollRPS=1000
      - --dynamic-config-value=system.enableActivityEagerExecution=true
    user: root # a new volume belongs to root
    volumes: [temporal:/data]
    ports: ["127.0.0.1:8233:8233"] # Temporal's web UI
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 2s
      retries: 30

volumes: {postgres: {}, sandbox: {}, temporal: {}}
