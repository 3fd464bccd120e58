package dev.openrec.cli.settings;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.core.message.Strings;
import dev.openrec.server.FeatureServerConfig;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Builds the configuration of {@code serve} from the settings. */
public final class ServeSettings {
    private ServeSettings() {}

    public static FeatureServerConfig config(Settings settings) {
        String host = settings.get(Setting.SERVE_HOST);
        InetSocketAddress address = new InetSocketAddress(host, settings.get(Setting.SERVE_PORT));
        require(
                !address.isUnresolved(),
                "The host " + Strings.quote(host) + " is unknown. Give an address of this machine, as in 0.0.0.0.");
        String token = settings.password(Setting.SERVE_TOKEN).map(String::strip).orElse(null);
        require(
                token == null || token.matches("[!-~]+"),
                "serve.token must be ASCII text without spaces, since it is sent in a header.");
        require(
                token != null || address.getAddress().isLoopbackAddress() || !settings.get(Setting.SERVE_REQUIRE_TOKEN),
                "Other machines can reach " + host
                        + ", so the server needs a bearer token. Set serve.token-file or OPENREC_SERVE_TOKEN, or set serve.require-token=false to let anyone read the features.");
        Optional<String> keystorePassword = settings.password(Setting.SERVE_TLS_KEYSTORE_PASSWORD);
        require(
                keystorePassword.isEmpty() || settings.isSet(Setting.SERVE_TLS_KEYSTORE),
                "serve.tls.keystore-password is set, but serve.tls.keystore is not, so the server would not use TLS.");
        return new FeatureServerConfig(
                address,
                token,
                settings.find(Setting.SERVE_TLS_KEYSTORE)
                        .map(file -> new FeatureServerConfig.Keystore(Path.of(file), keystorePassword.orElse("")))
                        .orElse(null),
                Duration.ofMillis(settings.get(Setting.SERVE_TIMEOUT_MS)),
                new FeatureServerConfig.Limits(
                        settings.get(Setting.SERVE_MAX_BODY_BYTES),
                        settings.get(Setting.SERVE_MAX_ROWS),
                        settings.get(Setting.SERVE_MAX_CONCURRENT_REQUESTS)));
    }
}
