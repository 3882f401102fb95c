package identity

// Audit says which OpenTelemetry collector gets the guard's log.
type Audit struct {
	Endpoint string            `toml:"endpoint"`
	Headers  map[string]string `toml:"headers"`
	// HTTPHosts may be reached without TLS, as loopback may.
	HTTPHosts []string `toml:"http_hosts"`
}
