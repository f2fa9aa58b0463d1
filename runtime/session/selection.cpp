#include "session/selection.hpp"

#include "base/failure.hpp"
#include "base/logging.hpp"
#include "base/one_line.hpp"
#include "base/try.hpp"
#include "device/device_registry.hpp"
#include "device/plugin/plugin_backend.hpp"
#include "session/contender.hpp"
#include "session/dealing.hpp"
#include "session/visibility.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace keel {
namespace {

class Selector {
public:
    /// A survey opens no plugin's device in this process.
    enum class Purpose : std::uint8_t { Session, Survey };

    Selector(const Settings& settings, const Backends& backends, Purpose purpose)
        : settings_(settings), purpose_(purpose) {
        for (const std::shared_ptr<Backend>& backend : backends) {
            contenders_.push_back({backend.get(), {.id = backend->name()}});
        }
    }

    void select() {
        for (const DeviceChoice& choice : settings_.choices) {
            for (Contender* device : devices_for(choice)) {
                if (device->is_untried() && !lacks_float64(*device) && works(*device)) {
                    device->candidate.state = DeviceState::Selected;
                    selected_ = device->candidate.id;
                    return;
                }
            }
        }
    }

    void try_the_rest() {
        enumerate({std::string(DeviceChoice::automatic)});
        for (Contender& contender : contenders_) {
            if (contender.is_device() && contender.is_untried() && works(contender)) {
                contender.candidate.state = DeviceState::Usable;
            }
        }
    }

    void warn_of_broken_drivers() const {
        for (const Contender& contender : contenders_) {
            if (contender.candidate.state == DeviceState::Broken && !contender.is_fallback()) {
                write_log(LogLevel::Warning, "{}", summary(contender));
            }
        }
    }

    Report report() const {
        Report report{.selected = selected_};
        for (const Contender& contender : contenders_) {
            Candidate& candidate = report.devices.emplace_back(contender.candidate);
            if (candidate.state != DeviceState::Selected) candidate.reason = reason_of(contender);
            if (candidate.info && candidate.info->threads > 0) {
                candidate.info->threads = settings_.executor.threads;
            }
        }
        if (selected_.empty()) report.status = nothing_works();
        return report;
    }

    std::unique_ptr<Executor> take_executor() noexcept { return std::move(executor_); }

private:
    // Replaces the line of each backend concerned by lines for its devices.
    void enumerate(const DeviceChoice& choice) {
        std::vector<Contender> listed;
        for (Contender& contender : contenders_) {
            if (!contender.is_device() && contender.is_untried() && contender.concerns(choice)) {
                std::ranges::move(contenders_of(*contender.backend), std::back_inserter(listed));
            } else {
                listed.push_back(std::move(contender));
            }
        }
        contenders_ = std::move(listed);
        apply_visible_devices(contenders_);
    }

    // Best first. The pointers last until the next call.
    std::vector<Contender*> devices_for(const DeviceChoice& choice) {
        enumerate(choice);
        std::vector<Contender*> devices;
        for (Contender& contender : contenders_) {
            if (!contender.matches(choice)) continue;
            contender.wanted = true;
            if (contender.is_device()) devices.push_back(&contender);
        }
        if (devices.empty()) explain_lack(choice);
        // The address keeps equals in the order of the report.
        std::ranges::sort(devices, {}, [](const Contender* device) {
            return std::tuple(device->backend->name() != "cuda", device->kind(), device);
        });
        deal_out(devices, settings_.share);
        return devices;
    }

    // Adds a line for a choice that means no device, unless its backends' own lines say it all.
    void explain_lack(const DeviceChoice& choice) {
        int lines = 0;
        int devices = 0;
        for (const Contender& contender : contenders_) {
            if (contender.backend == nullptr && contender.candidate.id == choice.id()) return;
            lines += contender.concerns(choice) ? 1 : 0;
            devices += contender.concerns(choice) && contender.is_device() ? 1 : 0;
        }
        if (lines > 0 && devices == 0) return;

        std::string reason = fmt::format("there is no backend named \"{}\"", choice.name);
        if (choice.name == DeviceChoice::any_gpu) {
            reason = "no device is a GPU";
        } else if (devices > 0) {
            reason = fmt::format("{} has {} device{}, numbered from 0", choice.name, devices,
                                 devices == 1 ? "" : "s");
        }
        contenders_.push_back({.candidate = {.id = choice.id()}, .wanted = true});
        contenders_.back().fail({StatusCode::Unavailable, reason});
    }

    bool lacks_float64(const Contender& contender) const {
        return settings_.require_float64 && contender.candidate.info &&
               !contender.candidate.info->has_float64;
    }

    bool works(Contender& device) {
        DeviceInfo& info = *device.candidate.info;
        const Result<DeviceInfo> opened = catching([&] { return set_up(*device.backend, info); });
        if (!opened) {
            device.fail(opened.status(), info.driver);
            return false;
        }
        info = *opened;
        // An earlier session may have opened it when it had another number.
        info.id = device.candidate.id;
        return true;
    }

    Result<DeviceInfo> set_up(Backend& backend, const DeviceInfo& info) {
        auto* const plugin = dynamic_cast<PluginBackend*>(&backend);
        if (plugin != nullptr && purpose_ == Purpose::Survey) {
            return plugin->try_out(info, settings_.executor.memory_limit);
        }
        const Result<std::shared_ptr<Device>> device = share_device(backend, info);
        KEEL_TRY(device);
        Result<std::unique_ptr<Executor>> executor = Executor::create(*device, settings_.executor);
        KEEL_TRY(executor);
        if (purpose_ == Purpose::Session) executor_ = *std::move(executor);
        return (*device)->info();
    }

    std::string reason_of(const Contender& contender) const {
        if (!contender.candidate.reason.empty()) return contender.candidate.reason;
        if (contender.wanted && lacks_float64(contender)) {
            return "it has no float64, which is required";
        }
        const auto matches = [&](const DeviceChoice& choice) { return contender.matches(choice); };
        if (std::ranges::any_of(settings_.choices, matches)) return selected_ + " is preferred";
        if (settings_.choices.empty()) return "no device was asked for";
        if (!contender.hidden_by.empty()) {
            return fmt::format(
                "{} is set, and CUDA does not show this card, so it is taken only by name",
                contender.hidden_by);
        }
        if (settings_.choices.front().name == DeviceChoice::automatic) {
            return "it is a CPU, for which auto takes the cpu backend";
        }
        return settings_.request + " does not name it";
    }

    std::string summary(const Contender& contender) const {
        const Candidate& candidate = contender.candidate;
        return one_line(fmt::format("{}: {}: {}{}{}", candidate.id, to_string(candidate.state),
                                    reason_of(contender), candidate.hint.empty() ? "" : ". ",
                                    candidate.hint));
    }

    Status nothing_works() const {
        std::string message = settings_.request + " cannot be met:";
        StatusCode code = StatusCode::Unavailable;
        for (const Contender& contender : contenders_) {
            if (!contender.wanted) continue;
            message += "\n  " + summary(contender);
            if (contender.candidate.state == DeviceState::Broken) code = contender.failure;
        }
        return {code, message};
    }

    const Settings& settings_;
    Purpose purpose_;
    std::vector<Contender> contenders_;
    std::string selected_;
    std::unique_ptr<Executor> executor_;
};

}  // namespace

SelectedDevice select_device(const Settings& settings, const Backends& backends) {
    Selector selector(settings, backends, Selector::Purpose::Session);
    selector.select();
    selector.warn_of_broken_drivers();
    return {selector.report(), selector.take_executor()};
}

Report survey_devices(const Settings& settings, const Backends& backends) {
    Selector selector(settings, backends, Selector::Purpose::Survey);
    selector.select();
    selector.try_the_rest();
    return selector.report();
}

}  // namespace keel
