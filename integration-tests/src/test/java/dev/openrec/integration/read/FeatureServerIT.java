package dev.openrec.integration.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.ProgressListener;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.server.FeatureServer;
import dev.openrec.server.FeatureServerConfig;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.TestCertificates;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the protocol and the limits of {@code serve}, on a server in this JVM that reads what {@code rebuild} has written. */
class FeatureServerIT extends RedisTestBase {
    private static final String ONE_USER = "{'features':['user:event_count'],'entities':{'user':['u1']}}";
    private static final String TIME = Instant.ofEpochSecond(NOW + 200).toString();
    private static final String NO_TIME = "1970-01-01T00:00:00Z";

    private final List<String> log = new CopyOnWriteArrayList<>();
    private final ProgressListener listener = new ProgressListener() {
        @Override
        public void note(String message) {
            log.add(message);
        }

        @Override
        public void advance(String step, long done, long total) {}
    };

    private HttpClient http = HttpClient.newHttpClient();
    private FeatureServer features;

    @BeforeEach
    void rebuildAndServe() throws Exception {
        addEvents(
                "a.jsonl",
                TestMessages.event("a", "u1", "i1", "expose", NOW - 200),
                TestMessages.event("b", "u1", "17", "click", NOW));
        Path file = Files.writeString(sandbox.folder.resolve("features.yaml"), """
                entities:
                  pair: [user, item]
                features:
                  - {name: last_items, entity: user, op: last, of: item, k: 2}
                  - {name: by_type, entity: user, op: count, by: type, window: 5m}
                  - {name: price, entity: user, op: mean, of: price}
                  - {name: decayed, entity: user, op: count, half_life: 200s}
                  - {name: events, entity: pair, op: count}
                """);
        sandbox.run("catalog --use", file).succeeded();
        sandbox.run("rebuild").succeeded();
        serve(server.url(), null, null);
    }

    @AfterEach
    void stopServing() {
        features.close();
    }

    @Test
    void theReplyHasFeastsShape() throws Exception {
        JsonNode reply = read(
                "{'features':['user:event_expose_count_5m','item:event_count'],'entities':{'user':['u1','u1'],'item':[17,'i9']},'feature_service':null}");

        assertThat(reply).isEqualTo(TestJson.parse(TestJson.quoted("""
                {'metadata':{'feature_names':['user','item','event_expose_count_5m','event_count']},'results':[
                {'values':['u1','u1'],'statuses':['PRESENT','PRESENT'],'event_timestamps':['NONE','NONE']},
                {'values':[17,'i9'],'statuses':['PRESENT','PRESENT'],'event_timestamps':['NONE','NONE']},
                {'values':[0.0,0.0],'statuses':['PRESENT','PRESENT'],'event_timestamps':['TIME','TIME']},
                {'values':[1.0,null],'statuses':['PRESENT','NOT_FOUND'],'event_timestamps':['TIME','NONE']}]}
                """.replace("NONE", NO_TIME)
                .replace("TIME", TIME))));
        assertThat(get("/metrics").body()).contains("openrec_serve_values_total{status=\"NOT_FOUND\"} 1.0");
    }

    @Test
    void aStarGivesEveryFeatureOfEveryTypeAndAPairTakesItsIdsFromItsFields() throws Exception {
        JsonNode reply = read(
                "{'features':['user:*','item:*','pair:events'],'entities':{'user_id':['u1',null],'item':[17.0,'i1']},'full_feature_names':true}");

        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < reply.get("results").size(); i++) {
            values.put(
                    reply.at("/metadata/feature_names/" + i).asText(),
                    reply.at("/results/" + i + "/values").toString().replace('"', '\''));
        }
        assertThat(values)
                .hasSize(2 + 64 + 40 + 1)
                .containsEntry("user__decayed", "[0.75,null]")
                .containsEntry("user__last_items", "[['17','i1'],null]")
                .containsEntry("user__by_type", "[{'click':1},null]")
                .containsEntry("user__price", "[null,null]")
                .containsEntry("item__event_recency_seconds", "[2E+2,4E+2]")
                .containsEntry("pair__events", "[1,null]");
    }

    @Test
    void aValueThatIsNotCurrentIsOutsideItsMaxAge() throws Exception {
        redis.del("openrec:compact:user:{u1}");

        assertThat(read("{'features':['user:by_type'],'entities':{'user':['u1']}}")
                        .at("/results/1"))
                .isEqualTo(TestJson.parse(TestJson.quoted(
                        "{'values':[{'click':1.0,'expose':1.0}],'statuses':['OUTSIDE_MAX_AGE'],'event_timestamps':['"
                                + Instant.ofEpochSecond(NOW) + "']}")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'features':['user:event_cuont'],'entities':{'user':['u1']}} | 400 | Did you mean event_count?
            {'features':['usr:event_count'],'entities':{'user':['u1']}} | 400 | Did you mean user?
            {'features':['item:event_count'],'entities':{'user':['u1']}} | 400 | no list named "item". The nearest name that it has is "user".
            {'features':['event_count'],'entities':{'user':['u1']}} | 400 | ENTITY:NAME
            {'features':['user:*','item:*'],'entities':{'user':['u1'],'item':['i1']}} | 400 | full_feature_names
            {'features':['user:*'],'entities':{'user':['u1'],'item':['i1','i2']}} | 400 | an id for every row
            {'features':['user:*'],'entities':{'user':[{}]}} | 400 | text, a number or null
            {'features':['user:*'],'entities':{'user':'u1'}} | 400 | must be a list
            {'feature_service':'a','entities':{'user':['u1']}} | 400 | no feature services
            {'features':[ | 400 | (start marker at [line: 1
            `` | 400 | at least one feature
            {'features':['user:*'],'entities':{'user':[1,2,3,4]}} | 413 | the limit is 3 rows
            """)
    void aBadRequestIsToldWhy(String body, int status, String cause) throws Exception {
        HttpResponse<String> reply = post(body);

        assertThat(reply.statusCode()).isEqualTo(status);
        assertThat(TestJson.parse(reply.body()).get("detail").asText()).contains(cause);
    }

    @Test
    void aLargeBodyIsRefusedBeforeItIsSentAndAlsoIfItsLengthIsNotGiven() throws Exception {
        try (Socket caller = beginRequest(5000)) {
            assertThat(new String(caller.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 413");
        }
        HttpRequest chunked = request("/get-online-features")
                .POST(HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(new byte[5000])))
                .build();
        assertThat(http.send(chunked, HttpResponse.BodyHandlers.ofString()).statusCode())
                .isEqualTo(413);
    }

    @Test
    void aCallerThatSendsAllOfALargeBodyBeforeItReadsGetsTheRefusal() throws Exception {
        try (Socket caller = beginRequest(30_000_000)) {
            caller.getOutputStream().write(new byte[30_000_000]);

            assertThat(new String(caller.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 413");
        }
    }

    @Test
    void aBodyThatStallsOrTricklesGets408AndGivesUpItsPlace() throws Exception {
        try (Socket stalled = beginRequest(1000);
                Socket trickling = beginRequest(1000)) {
            while (trickling.getInputStream().available() == 0) {
                trickling.getOutputStream().write(' ');
                Thread.sleep(200);
            }

            for (Socket caller : List.of(trickling, stalled)) {
                assertThat(new String(caller.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 408");
            }
            assertThat(post(ONE_USER).statusCode()).isEqualTo(200);
        }
    }

    @Test
    void aKeystoreWithoutAKeyIsRefused() throws Exception {
        KeyStore empty = KeyStore.getInstance("PKCS12");
        empty.load(null, null);
        Path file = sandbox.folder.resolve("empty.p12");
        try (OutputStream out = Files.newOutputStream(file)) {
            empty.store(out, "secret".toCharArray());
        }

        assertThatThrownBy(() -> serve(server.url(), null, new FeatureServerConfig.Keystore(file, "secret")))
                .hasMessageContaining("has no private key");
    }

    @Test
    void aRequestOverTheLimitGets429AndThoseThatRunAreDrained() throws Exception {
        byte[] body = TestJson.quoted(ONE_USER).getBytes(UTF_8);
        try (Socket first = beginRequest(body.length);
                Socket second = beginRequest(body.length)) {
            Await.until(() -> get("/metrics").body().contains("openrec_serve_active_requests 2.0"));
            assertThat(post(ONE_USER).statusCode()).isEqualTo(429);
            assertThat(get("/health").statusCode()).isEqualTo(200);

            CompletableFuture<Void> closed = CompletableFuture.runAsync(features::close);
            Await.until(() -> !isAccepting(first.getPort()));
            for (Socket caller : List.of(first, second)) {
                assertThat(closed).isNotDone();
                caller.getOutputStream().write(body);
                assertThat(new String(caller.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 200")
                        .contains("[2.0]");
            }
            closed.get();
        }
    }

    @Test
    void whileRedisIsDownRequestsGet503AndTheServerRecoversByItself() throws Exception {
        try (RedisServer own = new RedisServer()) {
            serve(own.url(), null, null);
            assertThat(post(ONE_USER).statusCode()).isEqualTo(200);

            own.stop();
            assertThat(post(ONE_USER).statusCode()).isEqualTo(503);
            assertThat(get("/health").statusCode()).isEqualTo(503);

            own.start();
            assertThat(post(ONE_USER).statusCode()).isEqualTo(200);
            assertThat(log).hasSize(2).last().isEqualTo("Redis answers again.");
        }
    }

    @Test
    void overTlsEveryPathButHealthNeedsTheToken() throws Exception {
        TestCertificates certificates = TestCertificates.makeIn(sandbox.folder);
        KeyStore trusted = KeyStore.getInstance(
                certificates.keystore().toFile(), TestCertificates.KEYSTORE_PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        http = HttpClient.newBuilder().sslContext(tls).build();
        serve(
                server.url(),
                "secret",
                new FeatureServerConfig.Keystore(certificates.keystore(), TestCertificates.KEYSTORE_PASSWORD));

        assertThat(features.uri()).hasScheme("https");
        assertThat(get("/health").statusCode()).isEqualTo(200);
        assertThat(List.of(get("/metrics"), post(ONE_USER), post(ONE_USER, "Authorization", "Bearer secre")))
                .extracting(HttpResponse::statusCode)
                .containsOnly(401);
        assertThat(post(ONE_USER, "Authorization", "bearer secret").statusCode())
                .isEqualTo(200);
    }

    @Test
    void theOpenApiDescriptionListsThePathsThatExist() throws Exception {
        JsonNode paths = TestJson.parse(get("/openapi.json").body()).get("paths");

        assertThat(paths).hasSize(4);
        for (Map.Entry<String, JsonNode> path : paths.properties()) {
            assertThat(get(path.getKey()).statusCode())
                    .isEqualTo(path.getValue().has("get") ? 200 : 405);
        }
        assertThat(get("/push").statusCode()).isEqualTo(404);
    }

    @Test
    void anAddressThatOthersCanReachNeedsATokenAndNoSecretIsPrinted() {
        CommandResult open = sandbox.run("serve --host 0.0.0.0");
        CommandResult badToken = sandbox.run("serve --set", "serve.token=hunter 2");

        assertThat(List.of(open, badToken)).extracting(CommandResult::status).containsOnly(2);
        assertThat(open.err()).contains("needs a bearer token", "serve.require-token=false");
        assertThat(badToken.err()).contains("serve.token").doesNotContain("hunter");
    }

    private void serve(String redisUrl, String token, FeatureServerConfig.Keystore keystore) throws IOException {
        if (features != null) {
            features.close();
        }
        FeatureServerConfig config = new FeatureServerConfig(
                new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0),
                token,
                keystore,
                Duration.ofSeconds(5),
                new FeatureServerConfig.Limits(1000, 3, 2));
        features = new FeatureServer(
                config, RedisAddress.parse(redisUrl), Clock.fixed(Instant.parse(TIME), ZoneOffset.UTC), listener);
    }

    private static boolean isAccepting(int port) {
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return probe.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    private Socket beginRequest(int length) throws IOException {
        Socket caller =
                new Socket(InetAddress.getLoopbackAddress(), features.uri().getPort());
        caller.getOutputStream()
                .write(("POST /get-online-features HTTP/1.1\r\nHost: test\r\nConnection: close\r\nContent-Length: "
                                + length + "\r\n\r\n")
                        .getBytes(UTF_8));
        return caller;
    }

    private JsonNode read(String body) throws Exception {
        HttpResponse<String> reply = post(body);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return TestJson.parse(reply.body());
    }

    private HttpResponse<String> post(String body, String... headers) throws Exception {
        HttpRequest.Builder request =
                request("/get-online-features").POST(HttpRequest.BodyPublishers.ofString(TestJson.quoted(body)));
        return http.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private HttpResponse<String> get(String path) throws Exception {
        return http.send(request(path).build(), HttpResponse.BodyHandlers.ofString());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(features.uri().resolve(path));
    }
}
