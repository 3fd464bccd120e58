package dev.openrec.serving.batch;

/**
 * What the user has said about a Redis's other writers.
 *
 * @param adopt whether to write to Redis although another data folder owns it
 * @param dataProcessorStopped whether data-processor has stopped writing to Redis
 */
public record RedisTakeoverOptions(boolean adopt, boolean dataProcessorStopped) {
    public static final RedisTakeoverOptions NONE = new RedisTakeoverOptions(false, false);
    public static final RedisTakeoverOptions ADOPT = new RedisTakeoverOptions(true, false);
}
