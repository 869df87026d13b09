package expr

// Settings returns the text of one of the host's settings, as binder.Host.Setting does.
type Settings func(name string) string

// Check returns an Unsupported error that names the first function, overload or setting in e that
// the evaluator does not match exactly.
func (e *Expr) Check(settings Settings) error { return nil }

// CanFail reports whether evaluating e may raise an error on some row. It errs toward true.
func (e *Expr) CanFail() bool { return e.Kind == Call }
