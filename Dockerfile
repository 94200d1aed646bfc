# A host in a container: see docs/guides/hosts.md.
FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package cutcard

FROM debian:trixie-slim
# The certificates are for PostgreSQL and chain nodes over TLS.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 7352 cutcard \
    && install --directory --owner cutcard --mode 700 /data
COPY --from=build /source/target/release/cutcard /usr/local/bin/cutcard
USER 7352
ENV CUTCARD_HOME=/data CUTCARD_LOG_FORMAT=json
VOLUME /data
EXPOSE 7352
ENTRYPOINT ["cutcard"]
CMD ["serve", "--listen", "0.0.0.0:7352"]
