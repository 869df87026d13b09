package cabi

// Option is a VARCHAR setting of the whole database, which is empty until it is set.
type Option struct {
	Name, Description string
	// Update is told of each new value, and raises a fault to refuse it.
	Update func(context *Context, value string)
	// Close, unless nil, is called when the database closes.
	Close func()
}

// Release implements Releaser.
func (o Option) Release() {
	if o.Close != nil {
		o.Close()
	}
}

var (
	optionCreate           = declare("custom_option_create")
	optionDestroy          = declare("custom_option_destroy")
	optionRegister         = declare("extension_register_custom_option")
	optionSetDefault       = declare("custom_option_set_default_value")
	optionSetDescription   = declare("custom_option_set_description")
	optionSetName          = declare("custom_option_set_name")
	optionSetSupportsScope = declare("custom_option_set_supports_scope")
	optionSetUpdate        = declare("custom_option_set_update_callback")
	optionSetUserData      = declare("custom_option_set_user_data")
	optionUpdateGetData    = declare("custom_option_update_get_user_data")
	optionUpdateGetValue   = declare("custom_option_update_get_value")
)

// AddOption registers a setting.
func (l *Loader) AddOption(option Option) {
	const sessionScope = 2
	handle := l.own(optionCreate.get(l.factory()), optionDestroy)
	optionSetName.do(handle, uintptr(str(option.Name)))
	optionSetDescription.do(handle, uintptr(str(option.Description)))
	optionSetDefault.do(handle, uintptr(l.NewText("")))
	optionSetSupportsScope.do(handle, sessionScope, flag(false))
	optionSetUpdate.do(handle, onOptionUpdate.address())
	attach(optionSetUserData, handle, option)
	optionRegister.do(l.extension, handle)
}

func optionUpdate(call *callback) {
	text := ""
	if value := call.ownValue(optionUpdateGetValue.get(call.info)); !value.IsNull() {
		text = value.String()
	}
	lent[Option](optionUpdateGetData.get(call.info)).Update(&call.Context, text)
}
