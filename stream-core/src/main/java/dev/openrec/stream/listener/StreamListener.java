package dev.openrec.stream.listener;

/** Keeps users' recommendations in the stores. Each of these does nothing where recall is turned off. */
public interface StreamListener {
    StreamListener NONE = new StreamListener() {};

    /** Nothing is published before this. */
    default void onCaughtUp() {}

    /** Does a little of what is due. */
    default void publishSome(boolean recordsWaiting) {}

    /** Publishes the lists that live records have changed, without waiting for more of those. */
    default void flush() {}

    /** Whether it could do more at once. */
    default boolean isBusy() {
        return false;
    }

    default boolean isIdle() {
        return true;
    }
}
