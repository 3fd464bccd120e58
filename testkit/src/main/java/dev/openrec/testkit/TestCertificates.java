package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A certificate authority and a certificate that it signed for 127.0.0.1, both generated with {@code openssl}. */
public record TestCertificates(Path folder) {
    public static final String KEYSTORE_PASSWORD = "hunter2-keystore";

    public static TestCertificates makeIn(Path folder) throws IOException, InterruptedException {
        String newKey = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
        Files.writeString(folder.resolve("names"), "subjectAltName=IP:127.0.0.1\n");
        for (String command : List.of(
                "req -x509 " + newKey + " -keyout ca.key -out ca.pem -subj /CN=authority",
                "req " + newKey + " -keyout redis.key -out redis.csr -subj /CN=redis",
                "x509 -req -in redis.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out redis.pem",
                "pkcs12 -export -in redis.pem -inkey redis.key -out client.p12 -passout pass:" + KEYSTORE_PASSWORD)) {
            Process openssl = new ProcessBuilder(("openssl " + command).split(" ", -1))
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String said = new String(openssl.getInputStream().readAllBytes(), UTF_8);
            assertThat(openssl.waitFor()).as(said).isZero();
        }
        return new TestCertificates(folder.toAbsolutePath());
    }

    public Path authority() {
        return folder.resolve("ca.pem");
    }

    public Path keystore() {
        return folder.resolve("client.p12");
    }

    /** Returns the Redis configuration for TLS, under which clients must present a certificate too. */
    public String[] redisConfiguration(int tlsPort) {
        return new String[] {
            "tls-port " + tlsPort,
            "tls-cert-file " + folder.resolve("redis.pem"),
            "tls-key-file " + folder.resolve("redis.key"),
            "tls-ca-cert-file " + authority()
        };
    }
}
