# The image of the server and of each job. Build it from the top of the repository:
#
#     docker build --file deploy/Dockerfile --tag registry.example/kedalio .
#
# Build your own on top of it, with the toolchains that your projects need.

FROM rust:1-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package kedalio-cli

FROM node:24-trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git git-lfs tini \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner node --group node /data
COPY --from=build /source/target/release/kedalio /usr/local/bin/kedalio
# The user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENV HOME=/home/node KEDALIO_DATA=/data
RUN kedalio engines install
ENTRYPOINT ["tini", "--", "kedalio"]
