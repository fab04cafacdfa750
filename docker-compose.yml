# The stack of `npm run stack`, in containers, for development only: its passwords are well known.
# Set DIBS_SERVICE_KEY and DIBS_ADMIN_KEY first.
# The containers share one network namespace, so every address is the same inside and on the host.
name: dibs

x-pod: &pod
  network_mode: service:pod

x-mysql: &mysql
  <<: *pod
  image: mysql:8.4.2
  # root is reached through the socket only.
  environment: { MYSQL_ALLOW_EMPTY_PASSWORD: 'yes', MYSQL_ROOT_HOST: localhost }

x-mysql-files:
  - &shard-cnf ./deploy/mysql/shard.cnf:/etc/mysql/conf.d/shard.cnf:ro
  - &users-sql ./deploy/mysql/users.sql:/docker-entrypoint-initdb.d/users.sql:ro

x-redis: &redis
  <<: *pod
  image: redis:8.8.0
  volumes: ['./deploy/redis:/etc/dibs:ro']

x-health: &health
  interval: 2s
  retries: 90

x-settings: &settings
  DIBS_SERVICE_KEY: ${DIBS_SERVICE_KEY:?choose a long random key}
  DIBS_ADMIN_KEY: ${DIBS_ADMIN_KEY:?choose a long random key}
  DIBS_TRUSTED_PROXIES: 127.0.0.1
  DIBS_SHARD_URLS: mysql://dibs:dibs@127.0.0.1:7420/dibs?allowPublicKeyRetrieval=true,mysql://dibs:dibs@127.0.0.1:7421/dibs?allowPublicKeyRetrieval=true
  DIBS_REDIS_URL: redis://127.0.0.1:7410
  DIBS_JOBS_REDIS_URL: redis://127.0.0.1:7411
  DIBS_KAFKA_BROKERS: 127.0.0.1:7412
  DIBS_CONNECT_URL: http://127.0.0.1:7414
  DIBS_S3_ENDPOINT: http://127.0.0.1:7415
  DIBS_S3_CREDENTIALS: dibs:dibs-local

x-service: &service
  <<: *pod
  build: .
  depends_on:
    init: { condition: service_completed_successfully }

services:
  pod:
    image: busybox:1.37
    command: [sleep, infinity]
    init: true
    ports: ['127.0.0.1:7400-7421:7400-7421']

  mysql-0:
    <<: *mysql
    command: [--port=7420, --server-id=1]
    volumes: [*shard-cnf, *users-sql, 'mysql-0:/var/lib/mysql']
    healthcheck: { <<: *health, test: mysqladmin ping -h127.0.0.1 -P7420 }
  mysql-1:
    <<: *mysql
    command: [--port=7421, --server-id=2]
    volumes: [*shard-cnf, *users-sql, 'mysql-1:/var/lib/mysql']
    healthcheck: { <<: *health, test: mysqladmin ping -h127.0.0.1 -P7421 }

  redis:
    <<: *redis
    command: redis-server /etc/dibs/cache.conf --port 7410 --protected-mode no
  redis-jobs:
    <<: *redis
    command: redis-server /etc/dibs/jobs.conf --port 7411 --protected-mode no
    volumes: ['./deploy/redis:/etc/dibs:ro', 'redis-jobs:/data']

  s3:
    <<: *pod
    image: chrislusf/seaweedfs:4.18
    command: >-
      server -s3 -dir=/data -ip=127.0.0.1 -ip.bind=0.0.0.0 -s3.port=7415 -s3.port.iceberg=0
      -master.volumeSizeLimitMB=256 -volume.max=0
    environment: { AWS_ACCESS_KEY_ID: dibs, AWS_SECRET_ACCESS_KEY: dibs-local }
    volumes: ['s3:/data']
    healthcheck: { <<: *health, test: 'wget -qO- http://127.0.0.1:7415/healthz' }

  kafka:
    <<: *pod
    image: apache/kafka:4.3.1
    volumes: ['./deploy/kafka:/etc/dibs:ro', 'kafka:/var/lib/kafka/data']
    environment:
      BROKER_LISTENERS: CLIENTS://:7412,CONTROLLER://127.0.0.1:7413
      BROKER_ADVERTISED_LISTENERS: CLIENTS://127.0.0.1:7412
      BROKER_CONTROLLER: 127.0.0.1:7413
      BROKER_DATA: /var/lib/kafka/data
    command:
      - sh
      - -c
      - >-
        /opt/kafka/bin/kafka-storage.sh format --ignore-formatted --cluster-id ZGlicy1sb2NhbC1zdGFjaw --config /etc/dibs/broker.properties
        && exec /opt/kafka/bin/kafka-server-start.sh /etc/dibs/broker.properties

  connect:
    <<: *pod
    image: quay.io/debezium/connect:3.6.1.Final
    working_dir: /kafka
    volumes: ['./deploy/kafka:/etc/dibs:ro']
    environment:
      WORKER_BROKERS: 127.0.0.1:7412
      WORKER_LISTENERS: http://0.0.0.0:7414
      # The image's own entrypoint would have set up the logging.
      KAFKA_LOG4J_OPTS: -Dlog4j2.configurationFile=/etc/dibs/connect-log4j2.properties
    depends_on: [kafka]
    restart: on-failure
    entrypoint: /kafka/bin/connect-distributed.sh
    command: /etc/dibs/connect.properties
    healthcheck: { <<: *health, test: curl -fs http://127.0.0.1:7414/health }

  init:
    <<: *service
    command: init
    environment: *settings
    depends_on:
      mysql-0: { condition: service_healthy }
      mysql-1: { condition: service_healthy }
      connect: { condition: service_healthy }
      s3: { condition: service_healthy }
      redis: { condition: service_started }
      redis-jobs: { condition: service_started }

  check-api:
    <<: *service
    command: serve check-api
    environment: { <<: *settings, DIBS_PORT: 7401 }
  register-api:
    <<: *service
    command: serve register-api
    environment: { <<: *settings, DIBS_PORT: 7402 }
  sync-worker:
    <<: *service
    command: serve sync-worker
    environment: { <<: *settings, DIBS_PORT: 7403 }
  bloom-builder:
    <<: *service
    command: serve bloom-builder
    environment: { <<: *settings, DIBS_PORT: 7404 }

  gateway:
    <<: *pod
    image: nginx:1.30.0
    volumes: ['./deploy/nginx:/etc/nginx/templates:ro']
    environment:
      NGINX_ENVSUBST_OUTPUT_DIR: /etc/nginx
      GATEWAY_LISTEN: 7400
      CHECK_API: 127.0.0.1:7401
      REGISTER_API: 127.0.0.1:7402
      RUN_DIR: /tmp

# Only `docker compose down --volumes` empties the registry.
volumes: { mysql-0: {}, mysql-1: {}, redis-jobs: {}, kafka: {}, s3: {} }
