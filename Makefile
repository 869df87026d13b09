# Needs Go, a C compiler and make. Outputs go to $(OUTPUT).

DUCKDB_VERSION  ?= $(or $(DUCKDB_GIT_VERSION),v2.0.1)
DUCKDB_VERSIONS := $(basename $(notdir $(wildcard cabi/slots/*.tsv)))
DUCKDB_PLATFORM ?= $(subst darwin,osx,$(shell go env GOOS))_$(shell go env GOARCH)
VERSION         ?= v0.1.0
OUTPUT          ?= build/release
EXTENSION       ?= $(OUTPUT)/extension/quiver/quiver.duckdb_extension
LIBRARY         := $(OUTPUT)/library/$(DUCKDB_VERSION)/libquiver.so

# Runs a helper on this machine, also when GOARCH and CC name another.
RUN := GOOS= GOARCH= CGO_ENABLED=0 go run

export CGO_ENABLED := 1

.PHONY: release repository command test demo bench promise fuzz lint clean slots set_duckdb_version configure_ci test_release

release:
	@test -f cabi/slots/$(DUCKDB_VERSION).tsv || \
		{ echo "quiver supports DuckDB $(DUCKDB_VERSIONS), not $(DUCKDB_VERSION): see docs/contributing.md" >&2; exit 1; }
	@mkdir -p $(dir $(EXTENSION))
	go build -buildmode=c-shared -trimpath -buildvcs=false -ldflags '-s -w -X main.duckdbVersion=$(DUCKDB_VERSION)' \
		-o $(LIBRARY) ./extension/library
	$(RUN) ./build/stamp -library $(LIBRARY) -output $(EXTENSION) \
		-duckdb $(DUCKDB_VERSION) -platform $(DUCKDB_PLATFORM) -version $(VERSION)

# A folder for INSTALL quiver FROM 'build/release/repository', with a file for each DuckDB version.
repository:
	@set -e; for version in $(DUCKDB_VERSIONS); do \
		file=$(OUTPUT)/repository/$$version/$(DUCKDB_PLATFORM)/quiver.duckdb_extension; \
		$(MAKE) --no-print-directory release DUCKDB_VERSION=$$version EXTENSION=$$file; \
		gzip --force --no-name $$file; \
	done

command:
	go build -o $(OUTPUT)/quiver ./cmd/quiver

test: release
	QUIVER_EXTENSION=$(abspath $(EXTENSION)) go test ./...

demo:
	go run ./cmd/quiver demo

bench: release
	go run ./bench $(BENCH_FLAGS)

promise:
	go run ./bench/promise $(PROMISE_FLAGS)

fuzz:
	test/fuzz $(FUZZ_FLAGS)

lint:
	go vet ./...
	golangci-lint run

clean:
	rm -rf $(OUTPUT)

# Adds a DuckDB version. DUCKDB is a command that runs the SQL of its last argument on that version.
DUCKDB ?= duckdb -unsigned -c
PROBE  := $(abspath $(OUTPUT))/probe/probe.duckdb_extension
slots:
	@mkdir -p $(dir $(PROBE))
	$(CC) -shared -fPIC -o $(PROBE).so build/slots/probe/probe.c -ldl
	go run ./build/stamp -library $(PROBE).so -output $(PROBE) -duckdb $(DUCKDB_VERSION) -platform $(DUCKDB_PLATFORM)
	$(DUCKDB) "LOAD '$(PROBE)'" | go run ./build/slots cabi/slots/$(DUCKDB_VERSION).tsv

# The targets that DuckDB's community extensions call, besides release, with DUCKDB_GIT_VERSION set.
set_duckdb_version:
	@test -f cabi/slots/$(DUCKDB_VERSION).tsv

configure_ci:
	go mod download

test_release: release
	QUIVER_EXTENSION=$(abspath $(EXTENSION)) go test ./test/sql
