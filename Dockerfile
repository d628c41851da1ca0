# `make deploy` builds the same image without Docker; see hack/image.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build \
    -ldflags "-s -w -X snug.dev/snug/internal/version.Version=$VERSION" -o /out/ ./cmd/snug ./cmd/snug-probe

FROM scratch
COPY --from=build /out/snug /bin/snug
COPY --from=build /out/snug-probe /snug-probe
ENV PATH=/bin
USER 65532:65532
ENTRYPOINT ["/bin/snug"]
