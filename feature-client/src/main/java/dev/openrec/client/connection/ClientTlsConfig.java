package dev.openrec.client.connection;

import dev.openrec.core.OpenrecException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.SslVerifyMode;

/**
 * The TLS settings for a connection to Redis or to a schema registry. They hold the contents of the certificate files, so Spark's executors need no copy
 * of the files.
 */
public final class ClientTlsConfig implements Serializable {
    private static final String STORE_TYPE = "PKCS12";
    private static final String TRUST_PASSWORD = "unneeded";

    /** What is verified about the server: its certificate and host name, only its certificate, or nothing. */
    public enum Verification {
        ALL,
        CERTIFICATE,
        NONE
    }

    public static final ClientTlsConfig DEFAULT = new ClientTlsConfig(Verification.ALL, null, null, "");

    private final Verification verification;
    private final byte @Nullable [] trustStore;
    private final byte @Nullable [] keyStore;
    private final String keyStorePassword;

    private ClientTlsConfig(
            Verification check, byte @Nullable [] trusted, byte @Nullable [] identity, String identityPassword) {
        this.verification = check;
        this.trustStore = trusted;
        this.keyStore = identity;
        this.keyStorePassword = identityPassword;
    }

    public ClientTlsConfig withVerification(Verification what) {
        return new ClientTlsConfig(what, trustStore, keyStore, keyStorePassword);
    }

    /** Trusts the certificates in a PEM or DER file, in place of the JVM's trust store. */
    public ClientTlsConfig withTrustedCertificates(File certificates) {
        try (InputStream in = Files.newInputStream(certificates.toPath())) {
            KeyStore store = KeyStore.getInstance(STORE_TYPE);
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
            if (store.size() == 0) {
                throw new CertificateException("it holds none");
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            store.store(bytes, TRUST_PASSWORD.toCharArray());
            return new ClientTlsConfig(verification, bytes.toByteArray(), keyStore, keyStorePassword);
        } catch (IOException | GeneralSecurityException e) {
            throw OpenrecException.because("Cannot read the certificates in " + certificates, e);
        }
    }

    /** Authenticates this client with the key and certificate in a PKCS #12 file. */
    public ClientTlsConfig withClientKeystore(File file, String password) {
        try {
            byte[] bytes = Files.readAllBytes(file.toPath());
            KeyStore.getInstance(STORE_TYPE).load(new ByteArrayInputStream(bytes), password.toCharArray());
            return new ClientTlsConfig(verification, trustStore, bytes, password);
        } catch (IOException | GeneralSecurityException e) {
            throw OpenrecException.because("Cannot open " + file + " as a PKCS #12 file with the password given", e);
        }
    }

    /** Returns the trusted certificates and the client's key, for a client other than Jedis. */
    public SSLContext sslContext() {
        try {
            return options().createSslContext();
        } catch (IOException | GeneralSecurityException e) {
            throw OpenrecException.because("Cannot set up TLS", e);
        }
    }

    SslOptions options() {
        SslOptions.Builder options = SslOptions.builder()
                .sslVerifyMode(
                        switch (verification) {
                            case ALL -> SslVerifyMode.FULL;
                            case CERTIFICATE -> SslVerifyMode.CA;
                            case NONE -> SslVerifyMode.INSECURE;
                        });
        if (trustStore != null) {
            options.trustStoreType(STORE_TYPE).truststore(resource(trustStore), TRUST_PASSWORD.toCharArray());
        }
        if (keyStore != null) {
            options.keyStoreType(STORE_TYPE).keystore(resource(keyStore), keyStorePassword.toCharArray());
        }
        return options.build();
    }

    private static SslOptions.Resource resource(byte[] bytes) {
        return () -> new ByteArrayInputStream(bytes);
    }
}
