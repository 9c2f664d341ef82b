# Build from the repository's root: docker build -f docker/Dockerfile -t daylake .
FROM rust:1.95-bookworm AS build
# `dev` builds in a few minutes instead of half an hour, and runs far slower.
ARG PROFILE=release
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --profile "$PROFILE" --root /installed && strip /installed/bin/daylake

FROM debian:bookworm-slim AS base
RUN useradd --uid 10001 --create-home daylake && install -d -o daylake /warehouse
COPY --from=build /installed/bin/daylake /usr/local/bin/daylake
ENV DAYLAKE_WAREHOUSE=/warehouse
WORKDIR /project

# Adds the shop pipeline, and a client to load its sample with.
FROM base AS demo
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends mariadb-client-core && rm -rf /var/lib/apt/lists/*
COPY jobs/shop /project
USER 10001
ENTRYPOINT ["/project/sample/demo"]

FROM base
USER 10001
ENTRYPOINT ["daylake"]
