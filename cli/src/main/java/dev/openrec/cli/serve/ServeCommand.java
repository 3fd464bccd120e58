package dev.openrec.cli.serve;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.settings.ServeSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.UsageException;
import dev.openrec.server.FeatureServer;
import dev.openrec.server.FeatureServerConfig;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Serve the current features in Redis over HTTP, in Feast's protocol.")
public final class ServeCommand extends BaseCommand {
    @Mixin
    SharedOptionMixins.Redis redis;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The port to listen on, or 0 for any free one. Default: 6566")
    @Nullable
    String port;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The address to listen on. Any but loopback needs serve.token. Default: 127.0.0.1")
    @Nullable
    String host;

    @Override
    protected void run() throws IOException {
        loadSettingsAndStartLog();
        Settings settings = settings().withFlag(Setting.SERVE_PORT, port).withFlag(Setting.SERVE_HOST, host);
        RedisAddress address = redis.resolve(settings)
                .orElseThrow(() -> new UsageException("Name the Redis to read with --redis or redis.url."));
        FeatureServerConfig config = ServeSettings.config(settings);
        CompletableFuture<Void> terminated = new CompletableFuture<>();
        process().onTerminate().accept(() -> terminated.complete(null));
        try (FeatureServer server = new FeatureServer(config, address, clock(), console())) {
            if (json) {
                console().printJson(Map.of("url", server.uri().toString()));
            }
            note("Serving the features of " + address + " at " + server.uri());
            terminated.join();
            note("Stopping once the running requests have finished.");
        }
    }
}
