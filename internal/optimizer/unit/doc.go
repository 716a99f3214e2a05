// Package unit notices values that are in the wrong unit, such as micros for dollars.
//
// A burst of them cannot be told from a lasting change until it ends. By then it may have been believed, and a mean
// would remember it for long, so whoever keeps one starts again.
package unit
