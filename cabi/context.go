package cabi

// Context is the connection on whose behalf a callback runs. It is valid during that callback,
// and its Scope closes when the callback returns.
type Context struct {
	Scope
	handle uintptr
}

var (
	contextGetFactory = declare("context_get_factory")
	contextGetConfig  = declare("context_get_config")
	contextLog        = declare("context_log")
	configGetValue    = declare("config_get_option_value")
)

func (c *Context) factory() uintptr { return contextGetFactory.get(c.handle) }

// Setting returns the value of a setting as text, which is empty for NULL.
func (c *Context) Setting(name string) string {
	value := c.ownValue(configGetValue.fetch(2, contextGetConfig.get(c.handle), uintptr(str(name)))[0])
	if value.IsNull() {
		return ""
	}
	return value.String()
}

// LogLevel is how much a message in DuckDB's log matters.
type LogLevel uintptr

// The levels that quiver writes at.
const (
	Info    LogLevel = 30
	Warning LogLevel = 40
)

// Log writes a message of the given type to DuckDB's log, if that is enabled.
func (c *Context) Log(level LogLevel, logType, message string) {
	contextLog.do(c.handle, uintptr(level), uintptr(str(logType)), uintptr(str(message)))
}
