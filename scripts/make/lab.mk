.PHONY: lab-preflight lab-up lab-down lab-status lab-images lab-check

lab-preflight:
	@scripts/lab.sh preflight

# make passes the variables of its command line to the scripts.
lab-up: ## start or refresh the lab [NODES=1] [FULL=true] [WRK2=/path] [NODE_CPUS=0.5]
	@scripts/lab.sh up

# The demo runs no node benchmark, so its lab does without their image until the next lab-up.
demo: export TOOLBOX := false

lab-down: ## stop the lab, leaving only its logs
	@scripts/lab.sh down

lab-status: ## show the lab's nodes, pods and addresses
	@scripts/lab.sh status

lab-images: ## rebuild our images, and give the lab those that changed
	@scripts/lab.sh images

lab-check: ## check that the running lab is isolated, then stop it and check that nothing is left
	@scripts/lab/check.sh isolation teardown
