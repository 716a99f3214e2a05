# One of ten ads for each user. Only the click on the ad that was shown is revealed.
action: ACTION_SLATE
