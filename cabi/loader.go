package cabi

// Loader registers functions with the database that is loading the extension.
type Loader struct {
	*Context
	extension uintptr
}

// Parameter is a parameter of a function.
type Parameter struct {
	Name string
	Type Type
	// Default is 0 if the argument is required.
	Default Value
	// Variadic makes a last parameter take any number of arguments.
	Variadic bool
}

// Signature is the name and the parameters of a function.
type Signature struct {
	Name       string
	Parameters []Parameter
}

// family is the host functions that all kinds of SQL function have.
type family struct {
	create, destroy, setName, getSignature, register *function
}

func declareFamily(kind string) family {
	prefix := kind + "_function_"
	return family{
		create: declare(prefix + "create"), destroy: declare(prefix + "destroy"),
		setName: declare(prefix + "set_name"), getSignature: declare(prefix + "get_signature"),
		register: declare("extension_register_" + kind + "_function"),
	}
}

var (
	signatureAddParameter  = declare("function_signature_add_parameter")
	signatureSetReturnType = declare("function_signature_set_return_type")

	macroFamily        = declareFamily("macro")
	macroSetBody       = declare("macro_function_set_body")
	macroGetDocs       = declare("macro_function_get_docs")
	docsSetDescription = declare("function_docs_set_description")
	docsAddExample     = declare("function_docs_add_example")
)

// begin starts the definition of a function. Returns is 0 for those that return a table.
func (l *Loader) begin(kind family, signature Signature, returns Type, options ...uintptr) uintptr {
	const standard, variadic = 1, 2
	function := l.own(kind.create.get(append([]uintptr{l.factory()}, options...)...), kind.destroy)
	kind.setName.do(function, uintptr(str(signature.Name)))
	declared := kind.getSignature.get(function)
	for _, p := range signature.Parameters {
		passing := uintptr(standard)
		if p.Variadic {
			passing = variadic
		}
		signatureAddParameter.do(declared, uintptr(str(p.Name)), uintptr(p.Type), uintptr(p.Default), passing)
	}
	if returns != 0 {
		signatureSetReturnType.do(declared, uintptr(returns))
	}
	return function
}

// Properties of a function, and their values.
const (
	stability, volatile     = 65536, 65537
	nullHandling, seesNulls = 65792, 65793
)

// Macro is a table macro, or a scalar one. A parameter of type Any is untyped.
type Macro struct {
	Signature
	Body   string
	Scalar bool
	// Description and Example appear in duckdb_functions().
	Description, Example string
}

// AddMacro registers a macro.
func (l *Loader) AddMacro(macro Macro) {
	function := l.begin(macroFamily, macro.Signature, 0, flag(!macro.Scalar))
	macroSetBody.do(function, uintptr(str(macro.Body)))
	if macro.Description != "" {
		docs := macroGetDocs.get(function)
		docsSetDescription.do(docs, uintptr(str(macro.Description)))
		docsAddExample.do(docs, 0, uintptr(str(macro.Example)))
	}
	macroFamily.register.do(l.extension, function)
}
