# Three images, built from the top of the repository:
#
#   docker build -f deploy/Dockerfile --target planner  -t trouve-planner .
#   docker build -f deploy/Dockerfile --target executor -t trouve-executor .
#   docker build -f deploy/Dockerfile --target cli      -t trouve .

FROM golang:1.26-bookworm AS source
WORKDIR /src
ENV GOWORK=off
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN mkdir -p /rootfs/data /rootfs/tmp

FROM source AS build-services
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -tags timetzdata -o /out/ ./planner/cmd/trouve-planner ./executor/cmd/trouve-executor

FROM source AS build-cli
RUN go build -trimpath -ldflags=-s -o /out/ ./client/cmd/trouve

# The services are static, and need only authorities to trust and two folders.
FROM scratch AS service
COPY --from=source /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=source --chown=65532:65532 /rootfs/ /
USER 65532:65532
ENV HOME=/data
WORKDIR /data

FROM service AS planner
COPY --from=build-services /out/trouve-planner /
ENV TROUVE_LISTEN=:7070
EXPOSE 7070
ENTRYPOINT ["/trouve-planner"]

FROM service AS executor
COPY --from=build-services /out/trouve-executor /
ENV TROUVE_LISTEN=:7071
EXPOSE 7071
ENTRYPOINT ["/trouve-executor"]

# The CLI links DuckDB for the sandbox, and so needs the C and C++ libraries. It
# also needs python3, with which it loads Python projects.
FROM python:3.11-slim-bookworm AS cli
COPY --from=source /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=source --chown=65532:65532 /rootfs/data /data
COPY --from=build-cli /out/trouve /usr/local/bin/
USER 65532:65532
ENV HOME=/data
WORKDIR /data
ENTRYPOINT ["trouve"]
