# From the top of a checkout: docker build -f docs/deploy/Dockerfile -t antiphon .
# No Docker engine has built this file; docs/operate/operations.md says what was run in its place.

FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /src
COPY . .
RUN archive=$(./antiphon dist) \
    && mkdir /opt/antiphon \
    && tar xzf "$archive" -C /opt/antiphon --strip-components=1 --no-same-owner

# ONNX Runtime needs glibc and the launcher needs bash, which rules out Alpine.
FROM eclipse-temurin:25-jre
RUN apt-get update \
    && apt-get install -y --no-install-recommends libopus0 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --no-create-home antiphon \
    && install -d -o antiphon /data /models
COPY --from=build /opt/antiphon /opt/antiphon

USER 10001
# The journal is in the working folder. Models are downloaded to /models/antiphon.
WORKDIR /data
VOLUME ["/data", "/models"]
ENV VOICEAGENT_HOST=0.0.0.0 XDG_CACHE_HOME=/models
EXPOSE 8080
ENTRYPOINT ["/opt/antiphon/antiphon"]
CMD ["serve"]
