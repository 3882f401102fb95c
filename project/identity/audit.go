package identity

// Audit says which OpenTelemetry collector gets the guard's log.
type Audit struct {
	Endpoint  string            `toml:"endpoint"`   // the OpenTelemetry collector that gets the guard's log
	Headers   map[string]string `toml:"headers"`    // HTTP headers for each request to it
	HTTPHosts []string          `toml:"http_hosts"` // hosts that may be reached without TLS, as loopback may
}
