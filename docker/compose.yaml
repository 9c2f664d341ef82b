# The demo against MySQL 8.4: docker compose -f docker/compose.yaml run --rm --build demo
# No port is published, so the throw-away password is of use only inside this network.
name: daylake-demo

services:
  mysql:
    image: mysql:8.4
    environment:
      MYSQL_ROOT_PASSWORD: demo
    tmpfs:
      - /var/lib/mysql
    healthcheck:
      # Over TCP, which the image's set-up server does not open.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 2s
      retries: 60

  demo:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: demo
      args:
        PROFILE: dev
    environment:
      SHOP_URL: mysql://root@mysql:3306/shop
      MYSQL_PWD: demo
    command: [mariadb, --host=mysql, --user=root, --default-character-set=utf8mb4]
    depends_on:
      mysql:
        condition: service_healthy
