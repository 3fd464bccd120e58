package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * For bench/stream: sends clicks at a steady rate, and ten times a second one of a new user, and prints how long those
 * users' snapshots took to appear. Arguments: Kafka's address, Redis's port, the rate, users and items.
 */
final class Freshness {
    private static final long WARM_UP_MILLIS = 20_000;
    private static final long RUN_MILLIS = 90_000;
    private static final String CLICK =
            "{\"eventId\":\"fresh%s\",\"userId\":\"%s\",\"itemId\":\"i%d\",\"scene\":\"home\",\"type\":\"click\",\"time\":\"%d\"}";

    private Freshness() {}

    public static void main(String[] args) throws Exception {
        int rate = Integer.parseInt(args[2]);
        Random random = new Random(1);
        Map<Long, String> awaited = new TreeMap<>();
        List<Long> delays = new ArrayList<>();
        try (KafkaProducer<String, String> kafka = new KafkaProducer<>(
                        Map.of("bootstrap.servers", args[0]), new StringSerializer(), new StringSerializer());
                Socket redis = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1]))) {
            BufferedReader replies = new BufferedReader(new InputStreamReader(redis.getInputStream(), UTF_8));
            long start = System.currentTimeMillis();
            long sent = 0;
            for (long now = 0; now < RUN_MILLIS || !awaited.isEmpty(); now = System.currentTimeMillis() - start) {
                for (; now < RUN_MILLIS && sent < now * rate / 1000; sent++) {
                    String id = start + "-" + sent;
                    boolean probe = now > WARM_UP_MILLIS && sent % Math.max(1, rate / 10) == 0;
                    String user = probe ? "probe" + id : "u" + random.nextInt(Integer.parseInt(args[3]));
                    long item = (long) (Integer.parseInt(args[4]) * Math.pow(random.nextDouble(), 3));
                    var unused = kafka.send(
                            new ProducerRecord<>("event", user, CLICK.formatted(id, user, item, (start + now) / 1000)));
                    if (probe) {
                        awaited.put(now, user);
                    }
                }
                for (long sentAt : List.copyOf(awaited.keySet())) {
                    redis.getOutputStream()
                            .write(("EXISTS feature:user:{" + awaited.get(sentAt) + "}\r\n").getBytes(UTF_8));
                    if (":1".equals(replies.readLine())) {
                        delays.add(System.currentTimeMillis() - start - sentAt);
                        awaited.remove(sentAt);
                    }
                }
                Thread.sleep(10);
            }
        }
        Collections.sort(delays);
        System.out.printf(
                "send to visible, of %d: median %d ms, p99 %d ms, worst %d ms%n",
                delays.size(),
                delays.get(delays.size() / 2),
                delays.get(delays.size() * 99 / 100),
                Collections.max(delays));
    }
}
