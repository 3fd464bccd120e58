package dev.openrec.client;

/** Says whether a value is that of the time of the request. */
public enum FeatureStatus {
    /** The value is exact for the time of the request. It may be null, as a mean of no events is. */
    CURRENT,
    /** No writer has renewed the entity in time. The value is the last exact one, or null if Redis has none. */
    NOT_CURRENT,
    /** Redis has no snapshot of the entity, because no published event names it or its retention period has passed. The value is null. */
    UNKNOWN_ENTITY
}
