// Package operations tests on a real API server what happens to an operator over the years:
// restarts, failover, upgrades, restores, uninstalls, and tasks that lie.
package operations
