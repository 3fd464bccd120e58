package dev.openrec.stores.redis;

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
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.SslVerifyMode;

/** How connections are encrypted. It holds its files' contents, so that Spark's executors need no copy of them. */
public final class Tls implements Serializable {
    private static final String STORE_TYPE = "PKCS12";
    private static final String TRUST_PASSWORD = "unneeded";

    /** What must be right about the server. */
    public enum Check {
        ALL,
        CERTIFICATE,
        NONE
    }

    public static final Tls DEFAULT = new Tls(Check.ALL, null, null, "");

    private final Check check;
    private final byte @Nullable [] trusted;
    private final byte @Nullable [] identity;
    private final String identityPassword;

    private Tls(Check check, byte @Nullable [] trusted, byte @Nullable [] identity, String identityPassword) {
        this.check = check;
        this.trusted = trusted;
        this.identity = identity;
        this.identityPassword = identityPassword;
    }

    public Tls checking(Check what) {
        return new Tls(what, trusted, identity, identityPassword);
    }

    /** Trusts the certificates in a PEM or DER file, in place of the JVM's. */
    public Tls trusting(File certificates) {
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
            return new Tls(check, bytes.toByteArray(), identity, identityPassword);
        } catch (IOException | GeneralSecurityException e) {
            throw OpenrecException.because("Cannot read the certificates in " + certificates, e);
        }
    }

    /** Shows the server the key and certificate in a PKCS #12 file. */
    public Tls identifiedBy(File keystore, String password) {
        try {
            byte[] bytes = Files.readAllBytes(keystore.toPath());
            KeyStore.getInstance(STORE_TYPE).load(new ByteArrayInputStream(bytes), password.toCharArray());
            return new Tls(check, trusted, bytes, password);
        } catch (IOException | GeneralSecurityException e) {
            throw OpenrecException.because(
                    "Cannot open " + keystore + " as a PKCS #12 file with the password given", e);
        }
    }

    SslOptions options() {
        SslOptions.Builder options = SslOptions.builder()
                .sslVerifyMode(
                        switch (check) {
                            case ALL -> SslVerifyMode.FULL;
                            case CERTIFICATE -> SslVerifyMode.CA;
                            case NONE -> SslVerifyMode.INSECURE;
                        });
        if (trusted != null) {
            options.trustStoreType(STORE_TYPE).truststore(resource(trusted), TRUST_PASSWORD.toCharArray());
        }
        if (identity != null) {
            options.keyStoreType(STORE_TYPE).keystore(resource(identity), identityPassword.toCharArray());
        }
        return options.build();
    }

    private static SslOptions.Resource resource(byte[] bytes) {
        return () -> new ByteArrayInputStream(bytes);
    }
}
