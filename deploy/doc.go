// Package deploy holds the tests of the files beside it, behind the build tag deploy. They need the
// two programs and the tools that `.ci/run deploy` installs.
package deploy
