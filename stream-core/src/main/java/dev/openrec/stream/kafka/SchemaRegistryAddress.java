package dev.openrec.stream.kafka;

import dev.openrec.client.connection.ClientTlsConfig;
import dev.openrec.ingest.avro.SchemaRegistryClient;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A schema registry, and how to log in to it. {@link #toString} omits the login.
 *
 * @param userAndPassword joined by a colon; null if the registry needs no login
 */
public record SchemaRegistryAddress(String url, @Nullable String userAndPassword, ClientTlsConfig tls)
        implements Serializable {
    public SchemaRegistryClient newClient() {
        return new SchemaRegistryClient(url, userAndPassword, tls.sslContext());
    }

    @Override
    public String toString() {
        return url;
    }
}
