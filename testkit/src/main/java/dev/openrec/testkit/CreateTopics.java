package dev.openrec.testkit;

import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** Creates OpenRec's three topics on the broker at the given address, for scripts/sandbox. */
final class CreateTopics {
    private CreateTopics() {}

    public static void main(String[] args) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", args[0]))) {
            admin.createTopics(Stream.of("user", "item", "event")
                            .map(topic -> new NewTopic(topic, 12, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
    }
}
