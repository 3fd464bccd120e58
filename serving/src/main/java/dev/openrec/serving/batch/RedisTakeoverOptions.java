package dev.openrec.serving.batch;

/**
 * What the user has said about a Redis's other writers.
 *
 * @param adopt write to it although another data folder has fed it
 * @param dataProcessorStopped data-processor no longer writes to it
 */
public record RedisTakeoverOptions(boolean adopt, boolean dataProcessorStopped) {}
