package dev.openrec.stream.kafka;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.Strings;

/** The broker does not know a topic. A broker that is restarting may report this even for a topic that exists. */
public final class MissingTopicException extends OpenrecException {
    private final KafkaAddress kafka;
    private final String topic;

    public MissingTopicException(KafkaAddress kafka, String topic) {
        super(kafka + " has no topic " + Strings.quote(topic) + ", and openrec creates none."
                + " Create it, or set kafka.user.topic, kafka.item.topic and kafka.event.topic (empty for none).");
        this.kafka = kafka;
        this.topic = topic;
    }

    String topic() {
        return topic;
    }

    /** Returns the exception to throw instead if the topic is known to have existed. */
    public OutageException asOutage() {
        return new OutageException(kafka + " does not know the topic " + Strings.quote(topic)
                + ", which it had before. A broker may be restarting, or the topic was deleted");
    }
}
