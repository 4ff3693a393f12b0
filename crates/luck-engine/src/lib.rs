//! the interpreter and the vector engines
