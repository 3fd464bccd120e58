package dev.openrec.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.openrec.client.FeatureClient;
import dev.openrec.client.FeatureReadException;
import dev.openrec.core.ProgressListener;
import dev.openrec.server.OnlineFeaturesReader.FeatureColumn;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Routes each request, and applies the token and the limits. Errors are JSON with a {@code detail}, as in Feast. */
final class FeatureRequestHandler extends Handler.Abstract {
    private static final String FEATURES_PATH = "/get-online-features";
    private static final String HEALTH_PATH = "/health";
    private static final String JSON_TYPE = "application/json";
    private static final String BEARER = "Bearer ";

    private final FeatureServerConfig config;
    private final FeatureClient client;
    private final ProgressListener log;
    private final Semaphore permits;
    private final FeatureServerMetrics metrics;
    private final AtomicBoolean isRedisFailing = new AtomicBoolean();

    FeatureRequestHandler(FeatureServerConfig config, FeatureClient client, ProgressListener log) {
        this.config = config;
        this.client = client;
        this.log = log;
        int maxRequests = config.limits().maxConcurrentRequests();
        this.permits = new Semaphore(maxRequests);
        this.metrics = new FeatureServerMetrics(() -> maxRequests - permits.availablePermits());
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws IOException {
        String path = Request.getPathInContext(request);
        boolean discardsBody = false;
        try {
            route(path, request, response);
        } catch (RefusedRequestException refused) {
            discardsBody = RequestBody.shouldBeDiscarded(request, refused.status);
            if (!discardsBody && !request.consumeAvailable()) {
                // The rest of the body is not read, so the caller must not send another request on this connection.
                response.getHeaders().put(HttpFields.CONNECTION_CLOSE);
            }
            sendError(response, refused.status, String.valueOf(refused.getMessage()));
        }
        if (path.equals(FEATURES_PATH)) {
            metrics.recordRequest(response.getStatus(), System.nanoTime() - request.getBeginNanoTime());
        }
        if (discardsBody) {
            Content.Source.consumeAll(request, Callback.from(callback::succeeded));
        } else {
            callback.succeeded();
        }
        return true;
    }

    /** Returns whether Redis answers. */
    boolean checkRedis() {
        try {
            return fromRedis(() -> {
                client.ping();
                return true;
            });
        } catch (RefusedRequestException unavailable) {
            return false;
        }
    }

    private void route(String path, Request request, Response response) throws IOException {
        if (!path.equals(HEALTH_PATH)) {
            checkToken(request, response);
        }
        HttpMethod method = path.equals(FEATURES_PATH) ? HttpMethod.POST : HttpMethod.GET;
        if (!List.of(FEATURES_PATH, HEALTH_PATH, "/metrics", "/openapi.json").contains(path)) {
            throw new RefusedRequestException(
                    HttpStatus.NOT_FOUND_404,
                    "There is no such path. Features are at POST " + FEATURES_PATH
                            + ", and /openapi.json describes the rest.");
        } else if (!method.is(request.getMethod())
                && !(method == HttpMethod.GET && HttpMethod.HEAD.is(request.getMethod()))) {
            response.getHeaders().put(HttpHeader.ALLOW, method.asString());
            throw new RefusedRequestException(HttpStatus.METHOD_NOT_ALLOWED_405, path + " takes only " + method + ".");
        }
        switch (path) {
            case FEATURES_PATH -> serveFeatures(request, response);
            case HEALTH_PATH -> serveHealth(response);
            case "/metrics" ->
                send(
                        response,
                        HttpStatus.OK_200,
                        "text/plain; version=0.0.4; charset=utf-8",
                        metrics.scrape().getBytes(UTF_8));
            default -> {
                try (InputStream description =
                        requireNonNull(FeatureRequestHandler.class.getResourceAsStream("openapi.json"))) {
                    send(response, HttpStatus.OK_200, JSON_TYPE, description.readAllBytes());
                }
            }
        }
    }

    private void checkToken(Request request, Response response) {
        String header = requireNonNullElse(request.getHeaders().get(HttpHeader.AUTHORIZATION), "");
        String sent = header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? header.substring(BEARER.length()).strip()
                : "";
        // The time that isEqual takes depends only on the length of its first argument.
        if (config.token() != null
                && !MessageDigest.isEqual(sent.getBytes(UTF_8), config.token().getBytes(UTF_8))) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
            throw new RefusedRequestException(
                    HttpStatus.UNAUTHORIZED_401,
                    "Send the server's token in the header \"Authorization: Bearer TOKEN\".");
        }
    }

    /** This path needs no token, so it does not say where Redis is. The log has the cause. */
    private void serveHealth(Response response) throws IOException {
        if (!checkRedis()) {
            throw new RefusedRequestException(
                    HttpStatus.SERVICE_UNAVAILABLE_503, "Redis cannot be read. The server's log says why.");
        }
        send(response, HttpStatus.OK_200, JSON_TYPE, "{\"status\":\"ok\"}".getBytes(UTF_8));
    }

    private void serveFeatures(Request request, Response response) throws IOException {
        FeatureServerConfig.Limits limits = config.limits();
        if (!permits.tryAcquire()) {
            throw new RefusedRequestException(
                    HttpStatus.TOO_MANY_REQUESTS_429,
                    "The server is at its limit of " + limits.maxConcurrentRequests()
                            + " concurrent requests (serve.max-concurrent-requests). Try again shortly.");
        }
        try {
            OnlineFeaturesRequest parsed =
                    OnlineFeaturesRequest.parse(RequestBody.read(request, limits.maxBodyBytes()), limits.maxRows());
            List<FeatureColumn> columns = fromRedis(() -> new OnlineFeaturesReader(client).read(parsed));
            response.setStatus(HttpStatus.OK_200);
            response.getHeaders().put(HttpHeader.CONTENT_TYPE, JSON_TYPE);
            metrics.recordValues(
                    OnlineFeaturesWriter.write(parsed, columns, Response.asBufferedOutputStream(request, response)));
        } finally {
            permits.release();
        }
    }

    /** Logs the start and the end of an outage, and not each request that it fails. */
    private <T> T fromRedis(Supplier<T> read) {
        try {
            T result = read.get();
            if (isRedisFailing.get() && isRedisFailing.compareAndSet(true, false)) {
                log.note("Redis answers again.");
            }
            return result;
        } catch (FeatureReadException e) {
            if (isRedisFailing.compareAndSet(false, true)) {
                log.warn(String.valueOf(e.getMessage()).replaceFirst("\\.$", "")
                        + ". Requests get the status 503 until Redis can be read.");
            }
            throw new RefusedRequestException(HttpStatus.SERVICE_UNAVAILABLE_503, String.valueOf(e.getMessage()));
        }
    }

    private static void sendError(Response response, int status, String message) throws IOException {
        if (status == HttpStatus.TOO_MANY_REQUESTS_429 || status == HttpStatus.SERVICE_UNAVAILABLE_503) {
            response.getHeaders().put(HttpHeader.RETRY_AFTER, 1);
        }
        send(
                response,
                status,
                JSON_TYPE,
                JsonNodeFactory.instance
                        .objectNode()
                        .put("detail", message)
                        .toString()
                        .getBytes(UTF_8));
    }

    private static void send(Response response, int status, String type, byte[] body) throws IOException {
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, type);
        Content.Sink.write(response, /* last= */ true, ByteBuffer.wrap(body));
    }
}
