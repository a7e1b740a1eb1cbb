# From the repository's root: docker build --file deploy/Dockerfile --tag viewshed .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY crates crates
RUN cargo build --release --locked --package viewshed

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
        tesseract-ocr tesseract-ocr-eng tesseract-ocr-osd tesseract-ocr-vie \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home viewshed \
    && install --directory --owner viewshed --mode 0700 /data
COPY --from=build /source/target/release/viewshed /usr/local/bin/
USER 10001
ENV VIEWSHED_DATA=/data HF_HOME=/data/huggingface VIEWSHED_LISTEN=0.0.0.0:7700
VOLUME /data
EXPOSE 7700
HEALTHCHECK --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7700/readyz"]
ENTRYPOINT ["viewshed"]
CMD ["serve"]
