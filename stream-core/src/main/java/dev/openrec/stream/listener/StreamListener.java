package dev.openrec.stream.listener;

import dev.openrec.core.message.Event;

/**
 * Follows the changes to the stream's state, and publishes values of its own. The stream's main thread makes every
 * call. After a failure the state returns to its last commit, and a new listener is told of the later changes again.
 */
public interface StreamListener extends AutoCloseable {
    StreamListener NONE = new StreamListener() {};

    /** Called before each batch of messages. */
    default void setClock(long epochSeconds) {}

    /** The event now counts in features: it is the winner of its identity, and its time is not in the future. */
    default void onEventCounted(Event event) {}

    /** The event, which was counted earlier, has been deleted or replaced. */
    default void onEventRetracted(Event event) {}

    /**
     * A message about the event has not changed whether the event counts. The listener may still have to republish,
     * because a value that it published before a crash may include the event.
     */
    default void onEventUnchanged(Event event) {}

    default void onItemDeletedOrRestored(String itemId) {}

    /** The heap taken by changes that the listener has yet to write to its {@link ListenerState}. */
    default long bufferedBytes() {
        return 0;
    }

    /** The listener must write all its buffered changes to its {@link ListenerState}. */
    default void beforeCommit() {}

    /** The stream has read all of history and reached the topics' end offsets. A listener must not publish earlier. */
    default void onCaughtUp() {}

    /** Publishes a bounded part of what is due. */
    default void publishSome(KafkaBacklog backlog) {}

    /** Publishes every value that live records have changed, without waiting for more records. */
    default void flush() {}

    /** Whether {@link #publishSome} has more to do right away, so that the stream should not wait for Kafka. */
    default boolean isBusy() {
        return false;
    }

    /** Whether the listener has nothing left to publish. */
    default boolean isIdle() {
        return true;
    }

    @Override
    default void close() {}
}
