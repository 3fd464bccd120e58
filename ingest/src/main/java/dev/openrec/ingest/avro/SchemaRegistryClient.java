package dev.openrec.ingest.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.Sleep;
import dev.openrec.ingest.field.FieldPath;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Fetches and caches the schemas of a registry that has Confluent's REST API. A record from such a registry begins with a zero byte and four bytes of its schema's id. This class is thread-safe.
 *
 * <p>Only the registry's own answer that it has no such schema rejects a record. Every other failure is an outage or ends the command.
 */
public final class SchemaRegistryClient {
    private static final int HEADER_BYTES = 5;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int SCHEMA_NOT_FOUND = 40403;

    /** A node of the registry may learn of a new schema a moment after the producer does. */
    private static final Duration RETRY_UNKNOWN_AFTER = Duration.ofSeconds(1);

    private final String url;
    private final @Nullable String authorization;
    private final HttpClient http;
    private final Map<Integer, AvroJsonDecoder> decoders = new ConcurrentHashMap<>();
    private final Map<Integer, Unusable> unusable = new ConcurrentHashMap<>();
    private long lastRetryNanos = System.nanoTime() - TIMEOUT.toNanos();

    private record Unusable(String why, long sinceNanos) {}

    /** {@code userAndPassword} is joined by a colon, and is null if the registry needs no login. */
    public SchemaRegistryClient(String url, @Nullable String userAndPassword, SSLContext tls) {
        this.url = StringUtils.stripEnd(url, "/");
        this.authorization = userAndPassword == null
                ? null
                : "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
        this.http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(TIMEOUT)
                .sslContext(tls)
                .build();
    }

    public static boolean isFramed(byte[] record) {
        return record.length >= HEADER_BYTES && record[0] == 0;
    }

    /** Fetches the record's schema unless it is cached. Throws {@link OutageException} if the registry does not answer properly. */
    public void loadSchemaOf(byte @Nullable [] record) {
        if (record != null && isFramed(record) && !decoders.containsKey(idOf(record))) {
            load(idOf(record));
        }
    }

    /** Decodes a record that has been through {@link #loadSchemaOf}. */
    public JsonNode decode(byte[] record) throws RejectionException {
        if (!isFramed(record)) {
            throw new RejectionException(Reason.NOT_AVRO, "the record does not begin with a zero byte and a schema id");
        }
        Unusable problem = unusable.get(idOf(record));
        AvroJsonDecoder decoder = decoders.get(idOf(record));
        if (decoder == null) {
            throw new RejectionException(
                    Reason.UNKNOWN_SCHEMA,
                    "schema " + idOf(record) + " " + requireNonNull(problem).why());
        }
        return decoder.decode(record, HEADER_BYTES);
    }

    @Override
    public String toString() {
        return "the schema registry at " + url;
    }

    private synchronized void load(int id) {
        Unusable known = unusable.get(id);
        if (known != null && System.nanoTime() - known.sinceNanos() < RETRY_UNKNOWN_AFTER.toNanos()) {
            return;
        }
        JsonNode answer = get("/schemas/ids/" + id);
        // Records that are not Avro may claim many unknown ids, so wait and retry at most once in ten seconds.
        if (answer.isMissingNode() && System.nanoTime() - lastRetryNanos > TIMEOUT.toNanos()) {
            Sleep.sleep(RETRY_UNKNOWN_AFTER, toString());
            lastRetryNanos = System.nanoTime();
            answer = get("/schemas/ids/" + id);
        }
        try {
            decoders.put(id, new AvroJsonDecoder(parse(answer, AvroJsonDecoder.newSchemaParser(), new HashSet<>())));
        } catch (RejectionException e) {
            unusable.put(id, new Unusable(e.detail(), System.nanoTime()));
        }
    }

    /** The schemas that this one refers to are parsed first, so that the parser knows their names. */
    private Schema parse(JsonNode answer, Schema.Parser parser, Set<String> fetched) throws RejectionException {
        String type = answer.path("schemaType").asText("AVRO");
        if (answer.isMissingNode() || !type.equals("AVRO")) {
            throw new RejectionException(
                    Reason.UNKNOWN_SCHEMA,
                    answer.isMissingNode() ? "is not in " + this : "is " + Strings.shorten(type) + ", not Avro");
        }
        for (JsonNode reference : answer.path("references")) {
            String path = "/subjects/"
                    + URLEncoder.encode(reference.path("subject").asText(), UTF_8)
                            .replace("+", "%20") + "/versions/"
                    + Integer.parseInt(String.valueOf(FieldPath.textOf(reference.path("version")))) + "?deleted=true";
            if (fetched.add(path)) {
                parse(get(path), parser, fetched);
            }
        }
        try {
            return parser.parse(answer.path("schema").asText());
        } catch (RuntimeException e) {
            throw new RejectionException(
                    Reason.UNKNOWN_SCHEMA,
                    String.valueOf(
                            OpenrecException.because("is not valid Avro", e).getMessage()));
        }
    }

    /** Returns a missing node if the registry has no such schema. */
    private JsonNode get(String path) {
        HttpResponse<String> response = send(path);
        int status = response.statusCode();
        if (status == 401 || status == 403) {
            throw new OpenrecException("Cannot use " + this + ": it turned this client away with status " + status
                    + ". Check kafka.schema-registry.user and kafka.schema-registry.password.");
        }
        JsonNode body = FieldPath.unquoted(TextNode.valueOf(response.body()));
        if (status == 200 && body.path("schema").isTextual()) {
            return body;
        }
        if (status == 404 && Integer.toString(SCHEMA_NOT_FOUND).equals(FieldPath.textOf(body.path("error_code")))) {
            return MissingNode.getInstance();
        }
        throw new OutageException(
                "Cannot use " + this + ": it answered GET " + path + " with status " + status + " and no schema");
    }

    private HttpResponse<String> send(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        // A request's own timeout would not cover a body that stalls.
        Future<HttpResponse<String>> response =
                http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
        try {
            return response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof ConnectException
                    ? new OutageException("Cannot reach " + this + ": the connection failed")
                    : new OutageException("Cannot reach " + this, e);
        } catch (TimeoutException e) {
            response.cancel(true);
            throw new OutageException("Cannot reach " + this + ": it does not answer");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("Stopped while waiting for " + this);
        }
    }

    private static int idOf(byte[] record) {
        return ByteBuffer.wrap(record).getInt(1);
    }
}
