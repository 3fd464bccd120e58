package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A small server on loopback that answers the two requests of Confluent's schema registry API that openrec makes. It requires a login. */
public final class SchemaRegistryStandIn implements AutoCloseable {
    public static final String USER = "reader";
    public static final String PASSWORD = "hunter2-registry";

    private final HttpServer server;
    private final Map<String, String> answers = new ConcurrentHashMap<>();
    private final AtomicInteger lastId = new AtomicInteger();
    private final AtomicInteger requests = new AtomicInteger();
    private volatile int failureStatus;

    private SchemaRegistryStandIn(HttpServer server) {
        this.server = server;
        server.createContext("/", this::answer);
        server.start();
    }

    public static SchemaRegistryStandIn plain() throws IOException {
        return new SchemaRegistryStandIn(
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    }

    public static SchemaRegistryStandIn withTls(TestCertificates certificates)
            throws IOException, GeneralSecurityException {
        char[] password = TestCertificates.KEYSTORE_PASSWORD.toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(certificates.keystore().toFile(), password), password);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        return new SchemaRegistryStandIn(server);
    }

    /** Puts the five bytes that name a schema before an Avro value. */
    public static byte[] framed(int schemaId, byte[] avro) {
        return ByteBuffer.allocate(5 + avro.length)
                .put((byte) 0)
                .putInt(schemaId)
                .put(avro)
                .array();
    }

    public String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    /** Registers a schema as version 1 of a subject, and returns its id. It may refer to version 1 of other subjects. */
    public int register(String subject, String schema, String... referencedSubjects) {
        ObjectNode answer = TestJson.object().put("schema", schema);
        for (String referenced : referencedSubjects) {
            answer.withArrayProperty("references")
                    .addObject()
                    .put("name", referenced)
                    .put("subject", referenced)
                    .put("version", 1);
        }
        answers.put("/subjects/" + subject + "/versions/1", answer.toString());
        return registerAnswer(answer.toString());
    }

    /** Returns a new id, for which the server gives this JSON. */
    public int registerAnswer(String json) {
        int id = lastId.incrementAndGet();
        answers.put("/schemas/ids/" + id, json);
        return id;
    }

    /** Answers every request with this status and a page of HTML, as a proxy would. 0 ends the failure. */
    public void failWith(int status) {
        failureStatus = status;
    }

    public int requests() {
        return requests.get();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        requests.incrementAndGet();
        String login = "Basic " + Base64.getEncoder().encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8));
        String answer = answers.get(exchange.getRequestURI().getPath());
        int failure = failureStatus;
        if (failure != 0) {
            send(exchange, failure, "<html>Not available</html>");
        } else if (!login.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            send(exchange, 401, TestJson.quoted("{'error_code':401,'message':'Unauthorized'}"));
        } else if (answer == null) {
            send(exchange, 404, TestJson.quoted("{'error_code':40403,'message':'Schema not found'}"));
        } else {
            send(exchange, 200, answer);
        }
    }

    private static void send(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }
}
