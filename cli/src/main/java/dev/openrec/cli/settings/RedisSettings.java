package dev.openrec.cli.settings;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisCredentials;
import dev.openrec.serving.redis.connection.RedisTlsConfig;
import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The Redis that the settings name, with the secrets and certificates that they point to. */
public final class RedisSettings {
    private static final List<Setting> OF_TLS =
            List.of(Setting.REDIS_TLS_CA_FILE, Setting.REDIS_TLS_CHECK, Setting.REDIS_TLS_KEYSTORE);

    private RedisSettings() {}

    public static Optional<RedisAddress> address(Settings settings) {
        RedisAddress named;
        if (settings.isNamed(Setting.REDIS_URL)) {
            named = RedisAddress.parse(settings.text(Setting.REDIS_URL));
        } else if (settings.isNamed(Setting.REDIS_HOST)) {
            named = RedisAddress.of(
                    settings.text(Setting.REDIS_HOST),
                    settings.integer(Setting.REDIS_PORT),
                    settings.integer(Setting.REDIS_DATABASE));
        } else {
            return Optional.empty();
        }
        if (settings.isNamed(Setting.REDIS_DATABASE) && named.database() != settings.integer(Setting.REDIS_DATABASE)) {
            throw new UsageException("redis.database and the Redis address disagree. A URL names its database as /N.");
        }
        if (settings.text(Setting.REDIS_URL).matches("([\\w+]+://)?[^:]*@.*")
                && settings.secret(Setting.REDIS_PASSWORD).isPresent()) {
            throw new UsageException(
                    "What stands before the @ in the Redis URL is a password, and another is set. Write a user as USER:@, or in redis.user.");
        }
        if (named.tls() == null && OF_TLS.stream().anyMatch(settings::isNamed)) {
            throw new UsageException(
                    "redis.tls.* is set, but " + named + " is not encrypted. Begin its URL with rediss.");
        }
        return Optional.of(named.withSettings(
                credentials(settings, Setting.REDIS_USER, Setting.REDIS_PASSWORD),
                credentials(settings, Setting.SENTINEL_USER, Setting.SENTINEL_PASSWORD),
                settings.tls()));
    }

    public static RedisAddress required(Settings settings) {
        return address(settings)
                .orElseThrow(() -> new UsageException("Name Redis with --redis URL, redis.url or redis.host."));
    }

    private static RedisCredentials credentials(Settings settings, Setting user, Setting password) {
        return new RedisCredentials(
                Strings.unlessBlank(settings.text(user)),
                settings.secret(password).orElse(null));
    }

    static RedisTlsConfig readTls(Settings settings) {
        RedisTlsConfig tls = RedisTlsConfig.DEFAULT.withVerification(RedisTlsConfig.Verification.valueOf(
                settings.textUnlessEmpty(Setting.REDIS_TLS_CHECK).toUpperCase(Locale.ROOT)));
        if (settings.isNamed(Setting.REDIS_TLS_CA_FILE)) {
            tls = tls.withTrustedCertificates(new File(settings.text(Setting.REDIS_TLS_CA_FILE)));
        }
        return settings.isNamed(Setting.REDIS_TLS_KEYSTORE)
                ? tls.withClientKeystore(
                        new File(settings.text(Setting.REDIS_TLS_KEYSTORE)),
                        settings.secret(Setting.REDIS_TLS_KEYSTORE_PASSWORD).orElse(""))
                : tls;
    }
}
