package dev.openrec.stores.redis;

/**
 * What the user has said about a Redis's other writers.
 *
 * @param adopt write to it although another data folder has fed it
 * @param otherJobStopped data-processor no longer writes to it
 */
public record Takeover(boolean adopt, boolean otherJobStopped) {}
